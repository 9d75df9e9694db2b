import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HexFormat;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A workload.command on the official Java client. See docs/own-producer.md. */
public class Producer {
    public static void main(String[] args) throws Exception {
        var settings = new Properties();
        System.getenv("ORDERBENCH_PROPERTIES").lines().map(line -> line.split("=", 2)).forEach(p -> settings.put(p[0], p[1]));
        settings.put("bootstrap.servers", System.getenv("ORDERBENCH_BROKERS"));
        var topic = System.getenv("ORDERBENCH_TOPIC");

        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer());
                var input = new BufferedReader(new InputStreamReader(System.in))) {
            producer.partitionsFor(topic);
            System.out.println("ready");

            for (String line; (line = input.readLine()) != null; ) {
                var field = line.split("\t"); // id, key, value in hexadecimal
                var key = field[1].isEmpty() ? null : field[1];
                producer.send(new ProducerRecord<>(topic, key, HexFormat.of().parseHex(field[2])), (at, error) ->
                        System.out.println(error == null
                                ? "acked " + field[0] + " " + at.partition() + " " + at.offset()
                                : "failed " + field[0] + " " + error));
            }
        }
    }
}
