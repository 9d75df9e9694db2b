package wire

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestAClientBehindTheRelayNeverLearnsARealAddress(t *testing.T) {
	fake, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.SeedTopics(6, "t"))
	if err != nil {
		t.Fatal(err)
	}
	defer fake.Close()
	relay, seeds, err := (&Network{Open: new(net.Dialer).DialContext}).Relay(fake.ListenAddrs()[:1])
	if err != nil {
		t.Fatal(err)
	}
	defer relay.Close()
	cl, err := kgo.NewClient(kgo.SeedBrokers(seeds...), kgo.DefaultProduceTopic("t"), kgo.ConsumeTopics("t"), kgo.ConsumerGroup("g"),
		kgo.Dialer(func(ctx context.Context, network, address string) (net.Conn, error) {
			if slices.Contains(fake.ListenAddrs(), address) {
				t.Errorf("the client dialled %s", address)
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		}))
	if err != nil {
		t.Fatal(err)
	}
	defer cl.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for i := range 20 {
		if err := cmp.Or(cl.ProduceSync(ctx, kgo.KeyStringRecord(fmt.Sprint(i), "v")).FirstErr(), cl.PollRecords(ctx, 1).Err()); err != nil {
			t.Fatal(err)
		}
	}
}

func FuzzParseProduce(f *testing.F) {
	request := kmsg.NewPtrProduceRequest()
	request.Version, request.Topics = 9, []kmsg.ProduceRequestTopic{{Topic: "t", Partitions: make([]kmsg.ProduceRequestTopicPartition, 1)}}
	f.Add(new(kmsg.RequestFormatter).AppendRequest(nil, request, 1))
	f.Fuzz(func(t *testing.T, frame []byte) {
		if len(frame) < headerSize {
			return
		}
		if produce, ok := parseProduce(frame); ok && !bytes.Equal(refusal(frame, produce)[4:8], frame[8:12]) {
			t.Error("the refusal answers another request")
		}
	})
}
