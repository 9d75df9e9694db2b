package wire

import (
	"encoding/binary"
	"net"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// header is the start of a request.
type header struct {
	key, version int16
	id           uint32
}

func headerOf(request []byte) header {
	return header{int16(binary.BigEndian.Uint16(request[4:])), int16(binary.BigEndian.Uint16(request[6:])), correlationID(request)}
}

// rewrite puts the relay's addresses in a reply. It gives nil for one that it cannot make safe.
func (r *Relay) rewrite(request header, frame []byte) []byte {
	key := kmsg.Key(request.key)
	if !slices.Contains([]kmsg.Key{kmsg.ApiVersions, kmsg.Metadata, kmsg.FindCoordinator, kmsg.DescribeCluster, kmsg.Produce, kmsg.Fetch}, key) {
		return frame
	}
	reply, in := key.Response(), kbin.Reader{Src: frame[8:]}
	if reply.SetVersion(request.version); reply.IsFlexible() && key != kmsg.ApiVersions {
		kmsg.SkipTags(&in)
	}
	err := reply.ReadFrom(in.Src)
	changed := false
	move := func(host *string, port *int32) {
		if *host != "" && err == nil {
			*port, err = r.portFor(net.JoinHostPort(*host, strconv.Itoa(int(*port))))
			*host, changed = relayHost, true
		}
	}
	switch reply := reply.(type) {
	case *kmsg.ApiVersionsResponse:
		if err != nil || reply.ErrorCode != 0 { // a refusal is in the oldest form
			return frame
		}
		for i, api := range reply.ApiKeys { // so that every later reply can be read
			if known := kmsg.RequestForKey(api.ApiKey); known != nil && api.MaxVersion > known.MaxVersion() {
				reply.ApiKeys[i].MaxVersion, changed = known.MaxVersion(), true
			}
		}
	case *kmsg.MetadataResponse:
		for i := range reply.Brokers {
			move(&reply.Brokers[i].Host, &reply.Brokers[i].Port)
		}
	case *kmsg.FindCoordinatorResponse:
		move(&reply.Host, &reply.Port)
		for i := range reply.Coordinators {
			move(&reply.Coordinators[i].Host, &reply.Coordinators[i].Port)
		}
	case *kmsg.DescribeClusterResponse:
		for i := range reply.Brokers {
			move(&reply.Brokers[i].Host, &reply.Brokers[i].Port)
		}
	case *kmsg.ProduceResponse: // this and the next name a partition's new leader
		for i := range reply.Brokers {
			move(&reply.Brokers[i].Host, &reply.Brokers[i].Port)
		}
	case *kmsg.FetchResponse:
		for i := range reply.Brokers {
			move(&reply.Brokers[i].Host, &reply.Brokers[i].Port)
		}
	}
	if err != nil {
		return nil
	} else if changed {
		return framed(request.id, reply)
	}
	return frame
}

// framed is a reply as a broker would write it.
func framed(id uint32, reply kmsg.Response) []byte {
	out := binary.BigEndian.AppendUint32(make([]byte, 4), id)
	if reply.IsFlexible() && reply.Key() != kmsg.ApiVersions.Int16() {
		out = append(out, 0) // no tagged fields in the header
	}
	out = reply.AppendTo(out)
	binary.BigEndian.PutUint32(out, uint32(len(out)-4))
	return out
}
