package produce

import (
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/orderbench/orderbench/internal/props"
)

// rules are the ways in which the imitated clients differ, beyond their properties' defaults. Each
// names the code that it was read from, in Apache Kafka 4.3 and librdkafka 2.15.
type rules struct {
	// A failed batch goes back to the very front of its queue, so several that fail together go out
	// again reversed (RecordAccumulator.reenqueue). Otherwise it goes back to its place in the
	// original order (rd_kafka_retry_msgq). With idempotence both keep the order.
	requeueAtFront bool
	// With one request in flight, a partition waits for its reply even if the leader has moved
	// (Sender.guaranteeMessageOrder).
	muteAtOneInFlight bool
	// A request carries the first batch of every partition that the broker leads, lingering or not
	// (drainBatchesForOneNode). Otherwise it carries one batch (rd_kafka_ProduceRequest).
	shareRequests bool
	// A retry skips its backoff once the leader has changed (RecordAccumulator.shouldBackoff).
	newLeaderEndsBackoff bool
	// Each batch takes batch.size of the buffer however empty it is, and a full buffer ends
	// lingering (BufferPool). Otherwise only values count (rd_kafka_curr_msgs_add).
	reserveWholeBatch bool
	// Unkeyed records move on after batch.size bytes (BuiltInPartitioner). Otherwise they move on
	// after a time (rd_kafka_msg_sticky_partition).
	stickByBytes bool
	// If the broker has lost acknowledged sequence numbers, the producer bumps its epoch and goes on
	// (TransactionManager.canRetry). Otherwise that is fatal (rd_kafka_handle_idempotent_Produce_error).
	survivesLostSequence bool
	// retry says whether an error is retried, and whether that uses up one of the retries.
	retry func(error) (again, counted bool)
}

// errDisconnected stands for any failure of a connection with a request on it, timeouts included.
var errDisconnected = errors.New("the connection closed or timed out before the broker replied")

func rulesOf(c props.Client) rules {
	if c == props.Librdkafka {
		return rules{retry: librdkafkaRetry}
	}
	return rules{
		requeueAtFront: true, muteAtOneInFlight: true, shareRequests: true, newLeaderEndsBackoff: true,
		reserveWholeBatch: true, stickByBytes: true, survivesLostSequence: true, retry: javaRetry,
	}
}

// javaRetry follows Sender.canRetry: every RetriableException.
func javaRetry(err error) (again, counted bool) {
	return errors.Is(err, errDisconnected) || kerr.IsRetriable(err), true
}

// librdkafkaRetry follows rd_kafka_handle_Produce_error and rd_kafka_err_action.
func librdkafkaRetry(err error) (again, counted bool) {
	if slices.Contains([]error{
		kerr.NotLeaderForPartition, kerr.LeaderNotAvailable, kerr.BrokerNotAvailable, kerr.ReplicaNotAvailable,
		kerr.UnknownTopicOrPartition, kerr.UnknownTopicID,
	}, err) {
		return true, false
	}
	return slices.Contains([]error{
		errDisconnected, kerr.RequestTimedOut, kerr.NotEnoughReplicas, kerr.NotEnoughReplicasAfterAppend,
		kerr.KafkaStorageError, kerr.CorruptMessage,
	}, err), true
}
