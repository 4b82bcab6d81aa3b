#!/usr/bin/env python3
"""Gets a node of each label over Kafka, and releases them.

Needs confluent-kafka and avro (on Debian, python3-confluent-kafka and python3-avro), and podpool's .avsc files.

    examples/producers/producer.py small
"""

import contextlib
import functools
import io
import os
import re
import sys
import time
import uuid
from pathlib import Path

import avro.io
import avro.schema
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, Producer, TopicPartition

SCHEMAS = Path(__file__).resolve().parents[2] / "schemas" / "avsc"
MAX_WAIT_SECONDS = 300


def kafka_settings():
    """Where Kafka is. A standalone's broker wants a password, which it leaves in a note for its owner's programs."""
    servers = os.environ.get("PODPOOL_KAFKA_BOOTSTRAP_SERVERS", "127.0.0.1:9092")
    settings = {"bootstrap.servers": servers}
    local = re.fullmatch(r"(?:127\.0\.0\.1|localhost):(\d+)", servers)
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    if local and (note := state / f"podpool/kafka-{local[1]}.properties").exists():
        user, password = re.search(r'username="(.*)" password="(.*)"', note.read_text()).groups()
        settings |= {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "PLAIN"}
        settings |= {"sasl.username": user, "sasl.password": password}
    return settings


KAFKA = kafka_settings()
# Without read_committed, a consumer could see a decision that was rolled back.
READER = KAFKA | {"group.id": "unused", "enable.auto.commit": False, "isolation.level": "read_committed"}


class EventType:
    """Avro's single-object encoding: C3 01, the schema's fingerprint, the record."""

    def __init__(self, name):
        self.schema = avro.schema.parse((SCHEMAS / f"{name}.avsc").read_text("utf-8"))
        # avro 1.11.1 has no CRC-64-AVRO, and leaves timestamps in a form that is not canonical.
        canonical = self.schema.canonical_form.replace('{"type":"long"}', '"long"')
        crc = polynomial = 0xC15D213AA4D7A795
        for byte in canonical.encode():
            crc ^= byte
            for _ in range(8):
                crc = (crc >> 1) ^ (polynomial if crc & 1 else 0)
        self.header = b"\xc3\x01" + crc.to_bytes(8, "little")

    def encode(self, **fields):
        defaults = {field.name: field.default for field in self.schema.fields if field.has_default}
        body = io.BytesIO()
        avro.io.DatumWriter(self.schema).write(defaults | fields, avro.io.BinaryEncoder(body))
        return self.header + body.getvalue()

    def decode(self, data):
        schema = self.schema if data.startswith(self.header) else writers_schema(data[2:10])
        return avro.io.DatumReader(schema).read(avro.io.BinaryDecoder(io.BytesIO(data[10:])))


@functools.cache
def writers_schema(fingerprint):
    """Looks up a schema of another release of podpool, which publishes each before it uses it."""
    key = fingerprint[::-1].hex().encode()
    with contextlib.closing(Consumer(READER)) as consumer:
        consumer.assign([TopicPartition("podpool.schemas", 0, OFFSET_BEGINNING)])
        while (message := consumer.poll(30)) is not None:
            if message.key() == key:
                return avro.schema.parse(message.value())
    sys.exit(f"the topic podpool.schemas has no schema {key.decode()}")


def send(producer, event_type, **fields):
    producer.produce("podpool.requests", key=fields["id"], value=EventType(event_type).encode(**fields))
    if producer.flush(30):
        sys.exit(f"Kafka did not take the {event_type}")


def outcome(consumer, request_id):
    deadline = time.monotonic() + MAX_WAIT_SECONDS + 30
    while time.monotonic() < deadline:
        message = consumer.poll(1)
        if message is not None and message.error():
            raise KafkaException(message.error())
        if message is not None and message.key() == request_id.encode():
            status = EventType("RequestStatus").decode(message.value())
            # A later release may have more states in which a request is still on its way.
            if status["state"] in ("FULFILLED", "FAILED", "CANCELLED", "RELEASED"):
                return status
    sys.exit("no answer: podpool is down, or the topic podpool.rejected says what was wrong with the request")


def main(labels):
    request_id = str(uuid.uuid4())
    producer = Producer(KAFKA | {"enable.idempotence": True})
    consumer = Consumer(READER)
    # The place to read from is fixed before the request goes out, so that the answer cannot be missed.
    statuses = TopicPartition("podpool.request-status", 0)
    _, statuses.offset = consumer.get_watermark_offsets(statuses, timeout=30)
    consumer.assign([statuses])

    send(producer, "NodesRequested", id=request_id, labels=labels, leaseSeconds=600, maxWaitSeconds=MAX_WAIT_SECONDS)
    try:
        status = outcome(consumer, request_id)
        if status["state"] != "FULFILLED":
            sys.exit(f"{status['state'].lower()}: {status['reason']}")
        # The job would run here.
        for node in status["nodes"]:
            print(f"{node['label']}: pod {node['pod']} in namespace {node['namespace']}")
    finally:
        send(producer, "RequestReleased", id=request_id)
        consumer.close()


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
