"""A workload.command on librdkafka, through confluent-kafka. See docs/own-producer.md."""

import os
import sys
import threading
import time
from functools import partial

from confluent_kafka import KafkaException, Producer

settings = dict(line.split("=", 1) for line in os.environ["ORDERBENCH_PROPERTIES"].splitlines())
producer = Producer({**settings, "bootstrap.servers": os.environ["ORDERBENCH_BROKERS"]})
topic = os.environ["ORDERBENCH_TOPIC"]


def report(record_id, error, message):
    if error:
        line = f"failed {record_id} {error}\n"
    else:
        offset = message.offset()
        line = f"acked {record_id} {message.partition()} {-1 if offset is None else offset}\n"
    os.write(1, line.encode())


def send(record_id, key, value):
    while True:
        try:
            return producer.produce(topic, bytes.fromhex(value), key or None, on_delivery=partial(report, record_id))
        except BufferError:
            time.sleep(0.01)
        except (KafkaException, SystemError) as error:
            return report(record_id, error, None)


def serve_reports():
    while True:
        try:
            producer.poll(1)
        except (KafkaException, SystemError) as fatal:  # each record's own report follows
            print(fatal, file=sys.stderr)


producer.list_topics(topic, timeout=30)
threading.Thread(target=serve_reports, daemon=True).start()
print("ready", flush=True)
for line in sys.stdin:
    send(*line.rstrip("\n").split("\t"))  # id, key, value in hexadecimal
os._exit(0)  # input ends only when every outcome is in, or the run is over
