"""One kazoo session, driven by a line of JSON per call on standard input."""
import json
import logging
import sys

from kazoo.client import KazooClient
from kazoo.exceptions import NoNodeError
from kazoo.retry import KazooRetry

logging.disable(logging.CRITICAL)
address, cert, key, ca, timeout = sys.argv[1:]
zk = KazooClient(address, timeout=float(timeout), use_ssl=True, certfile=cert, keyfile=key, ca=ca,
                 connection_retry=KazooRetry(max_tries=-1, max_delay=0.3))
zk.start(timeout=90)
locks = {}


def create(path, text, sequence, ephemeral):
    made = zk.create(path, text.encode(), makepath=True, sequence=sequence, ephemeral=ephemeral)
    return made.rsplit("/", 1)[1]


def get(path):
    return zk.get(path)[0].decode()


def put(path, text):
    zk.set(path, text.encode())


def delete(path):
    zk.delete(path, recursive=True)


def children(path):
    return sorted(zk.get_children(path))


def lock(path):
    attempt = zk.Lock(path)
    if attempt.acquire(blocking=False):
        locks[path] = attempt
    return attempt.is_acquired


def unlock(path):
    locks.pop(path).release()


for line in sys.stdin:
    name, *arguments = json.loads(line)
    try:
        answer = {"result": globals()[name](*arguments)}
    except NoNodeError:
        answer = {"result": None}
    except Exception as error:
        answer = {"error": repr(error)}
    print(json.dumps(answer), flush=True)
zk.stop()
