package secure

import (
	"regexp"
	"slices"
	"strings"
)

// Reads reports whether a property can have an effect on a connection.
func Reads(name string) bool {
	return readNames.MatchString(name)
}

var readNames = regexp.MustCompile(`^(security\.protocol|enable\.(ssl|sasl)\..*|https\.ca\..*` +
	`|ssl\.(keystore|truststore|key|certificate)\..*|ssl\.ca\.(location|pem)|ssl\.endpoint\..*` +
	`|sasl\.(mechanisms?|username|password|jaas\.config)|sasl\.oauthbearer\.(client\..*|config|extensions|method|scope|token\..*))$`)

// Unsupported says why a property's value stands in the way of a connection, or is "".
func Unsupported(name, value string) string {
	switch {
	case value == "":
	case slices.Contains(tlsPlugins, name):
		return "it is not supported; give certificates as PEM, PKCS12 or JKS"
	case slices.Contains(saslPlugins, name) && !strings.HasPrefix(value, "org.apache.kafka."):
		return "orderbench cannot load your code"
	case strings.HasPrefix(name, "sasl.mechanism") && !slices.Contains(mechanisms, strings.ToUpper(value)):
		return useMechanism
	}
	return ""
}

const useMechanism = "use PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER; the clients' default, GSSAPI, is not supported"

var (
	mechanisms  = []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"}
	tlsPlugins  = []string{"ssl.engine.factory.class", "ssl.engine.location", "ssl.crl.location"}
	saslPlugins = []string{"sasl.client.callback.handler.class", "sasl.login.callback.handler.class", "sasl.login.class"}
)

func (r *reader) refuseUnsupported(names []string) {
	for _, name := range names {
		if why := Unsupported(name, r.get(name)); why != "" {
			r.refuse(name, "%s", why)
		}
	}
}
