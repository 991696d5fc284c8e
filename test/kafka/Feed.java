import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Sends each line of time, key and value between tabs. An empty line is answered once all before it are stored.
 * Arguments: ADDRESSES TOPIC.
 */
public class Feed {
  public static void main(String[] args) throws Exception {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", args[0],
            "enable.idempotence", true,
            "compression.type", "snappy",
            "request.timeout.ms", 5000);
    var lines = new BufferedReader(new InputStreamReader(System.in));
    var sent = new ArrayList<Future<?>>();
    try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      for (String line; (line = lines.readLine()) != null; ) {
        if (line.isEmpty()) {
          for (var record : sent) record.get();
          sent.clear();
          System.out.println("stored");
        } else {
          var parts = line.split("\t");
          sent.add(producer.send(new ProducerRecord<>(args[1], null, Long.valueOf(parts[0]), parts[1], parts[2])));
        }
      }
    }
  }
}
