"""An app.command on librdkafka, through confluent-kafka. See docs/own-consumer.md.

With --no-wait it reports each record after the fact, and does not wait for the harness.
"""

import os
import signal
import sys
import threading

from confluent_kafka import Consumer, KafkaException

settings = dict(line.split("=", 1) for line in os.environ["ORDERBENCH_PROPERTIES"].splitlines())
consumer = Consumer({**settings, "bootstrap.servers": os.environ["ORDERBENCH_BROKERS"]})
commit_mode = os.environ["ORDERBENCH_COMMIT"]
stopping = threading.Event()
signal.signal(signal.SIGTERM, lambda *_: stopping.set())


def say(what):
    return lambda _, partitions: print(what, *(p.partition for p in partitions), flush=True)


def handle(message):
    record = message.partition(), message.offset(), message.value().hex()
    if "--no-wait" in sys.argv:
        # Your handler goes here.
        print("applied", *record, flush=True)
        return
    print("apply", *record, flush=True)
    if sys.stdin.readline().startswith("ok"):
        pass  # Your handler goes here.


def commit():
    try:
        consumer.commit(asynchronous=False)
    except KafkaException as moved:  # the next poll joins the group again
        print(moved, file=sys.stderr)


consumer.subscribe([os.environ["ORDERBENCH_TOPIC"]], on_assign=say("assigned"), on_revoke=say("revoked"), on_lost=say("lost"))
while not stopping.is_set():
    message = consumer.poll(0.2)
    if message is None or message.error():
        continue
    if commit_mode == "before":
        commit()
    handle(message)
    if commit_mode in ("after", "each"):
        commit()
    elif settings.get("enable.auto.offset.store") == "false":
        consumer.store_offsets(message)
consumer.close()
