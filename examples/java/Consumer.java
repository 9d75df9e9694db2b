import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** An app.command on the official Java client. See docs/own-consumer.md. */
public class Consumer implements ConsumerRebalanceListener {
    static final BufferedReader replies = new BufferedReader(new InputStreamReader(System.in));
    static final String commitMode = System.getenv("ORDERBENCH_COMMIT");
    static volatile boolean running = true;

    public static void main(String[] args) throws Exception {
        var settings = new Properties();
        System.getenv("ORDERBENCH_PROPERTIES").lines().map(line -> line.split("=", 2)).forEach(p -> settings.put(p[0], p[1]));
        settings.put("bootstrap.servers", System.getenv("ORDERBENCH_BROKERS"));

        var closed = new Semaphore(0);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> { // SIGTERM: finish the poll and leave
            running = false;
            closed.acquireUninterruptibly();
        }));
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.subscribe(List.of(System.getenv("ORDERBENCH_TOPIC")), new Consumer());
            while (running) {
                var records = consumer.poll(Duration.ofMillis(200));
                if (commitMode.equals("before") && !records.isEmpty()) commit(consumer);
                for (var record : records) handle(record);
                if (List.of("after", "each").contains(commitMode) && !records.isEmpty()) commit(consumer);
            }
        } finally {
            closed.release();
        }
    }

    static void handle(ConsumerRecord<byte[], byte[]> record) throws IOException {
        System.out.println("apply " + record.partition() + " " + record.offset() + " " + HexFormat.of().formatHex(record.value()));
        if (replies.readLine().startsWith("ok")) {
            // Your handler goes here.
        }
    }

    static void commit(KafkaConsumer<?, ?> consumer) {
        try {
            consumer.commitSync();
        } catch (CommitFailedException | RebalanceInProgressException moved) {
            System.err.println(moved); // the next poll joins the group again
        }
    }

    static void say(String what, Collection<TopicPartition> partitions) {
        System.out.println(partitions.stream().map(p -> " " + p.partition()).reduce(what, String::concat));
    }

    @Override public void onPartitionsAssigned(Collection<TopicPartition> partitions) { say("assigned", partitions); }
    @Override public void onPartitionsRevoked(Collection<TopicPartition> partitions) { say("revoked", partitions); }
    @Override public void onPartitionsLost(Collection<TopicPartition> partitions) { say("lost", partitions); }
}
