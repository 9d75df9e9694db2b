package wire

import (
	"encoding/binary"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// headerSize covers a request's length, API key, version and correlation id.
const headerSize = 12

func correlationID(request []byte) uint32 { return binary.BigEndian.Uint32(request[8:]) }

func parseProduce(request []byte) (*kmsg.ProduceRequest, bool) {
	in := kbin.Reader{Src: request[4:]}
	produce := kmsg.NewPtrProduceRequest()
	if in.Int16() != produce.Key() {
		return nil, false
	}
	produce.Version = in.Int16()
	in.Int32()          // correlation id
	in.NullableString() // client id
	if produce.IsFlexible() {
		kmsg.SkipTags(&in)
	}
	return produce, produce.ReadFrom(in.Src) == nil
}

// refusal is the reply of a broker that has too few replicas in sync to append anything.
func refusal(request []byte, produce *kmsg.ProduceRequest) []byte {
	reply := kmsg.ProduceResponse{Version: produce.Version}
	for _, t := range produce.Topics {
		topic := kmsg.ProduceResponseTopic{Topic: t.Topic, TopicID: t.TopicID}
		for _, p := range t.Partitions {
			partition := kmsg.NewProduceResponseTopicPartition()
			partition.Partition, partition.ErrorCode, partition.BaseOffset = p.Partition, kerr.NotEnoughReplicas.Code, -1
			topic.Partitions = append(topic.Partitions, partition)
		}
		reply.Topics = append(reply.Topics, topic)
	}
	return framed(correlationID(request), &reply)
}

// placeholder is a harmless request sent in place of a refused one. Its reply keeps the refusal's
// place among the replies to the requests around it.
func placeholder(request []byte) []byte {
	return new(kmsg.RequestFormatter).AppendRequest(nil, kmsg.NewPtrApiVersionsRequest(), int32(correlationID(request)))
}
