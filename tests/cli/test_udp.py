"""Datagrams, as a receiver on loopback gets them."""

import io
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import sigproc
from command import FIRST_OUTPUT, SMALL, CommandTest, spec
from guppi import Recording, save

GOOD = Recording(samples=1024)
SLOW = "-r 0.05"  # so that the receiver keeps up on a busy machine


class Receiver:
    """Collects datagrams on a port of its own until the block ends."""

    def __enter__(self):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**22)
        self.socket.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.socket.getsockname()[1]}"
        self.datagrams, self.has_some = [], threading.Event()
        self.thread = threading.Thread(target=self.collect)
        self.thread.start()
        return self

    def collect(self):
        while datagram := self.socket.recv(2**16):
            self.datagrams.append(datagram)
            self.has_some.set()

    def __exit__(self, *_):
        self.socket.sendto(b"", self.socket.getsockname())
        self.thread.join()
        self.socket.close()


def parse(datagram):
    """Returns the header, its length, the texts that pad it, and the values as [row, channel]."""
    stream, header, names = io.BytesIO(datagram), {}, []
    assert sigproc.take(stream, str) == "HEADER_START"
    while (key := sigproc.take(stream, str)) != "HEADER_END":
        header[key] = sigproc.take(stream, sigproc.TYPES[key])
        if key == "rawdatafile":
            names.append(header[key])
    return (
        header,
        stream.tell(),
        names[:-1],
        np.frombuffer(stream.read(), "<f4").reshape(-1, header["nchans"]),
    )


class Udp(CommandTest):
    def setUp(self):
        super().setUp()
        save("scan", GOOD.join())

    def receive(self, arguments, **options):
        with Receiver() as receiver:
            self.assertEqual(self.succeeds(f"{SLOW} -d {receiver.address} {arguments}", **options), [])
        return receiver.datagrams

    def assert_make_up(self, datagrams, path):
        """Those of the file's product must hold it, in order, and each must say which part it is."""
        whole, expected = sigproc.read(path)
        width, done, parts = whole["nchans"], 0, []
        for header, _, _, values in map(parse, datagrams):
            if header["foff"] != whole["foff"]:
                continue
            row, channel = divmod(done, width)
            self.assertEqual(header["nchans"], min(2048, width - channel))
            self.assertLessEqual(len(values), max(1, 2048 // width))
            self.assertAlmostEqual(header["fch1"], whole["fch1"] + channel * whole["foff"], delta=1e-9)
            self.assertAlmostEqual(
                header["tstart"], whole["tstart"] + row * whole["tsamp"] / 86400, delta=1e-11
            )
            self.assertEqual(header | {key: whole[key] for key in ["nchans", "fch1", "tstart"]}, whole)
            parts.append(values.ravel())
            done += values.size
        np.testing.assert_allclose(np.concatenate(parts), expected.ravel(), rtol=1e-5)

    def test_datagrams_make_up_the_files(self):
        # Rows of many to a datagram, of one, and of one and a half datagrams.
        request = "-f 16,400,1024 -t 1,2,1 scan"
        datagrams = self.receive(request)
        self.assertEqual(self.outputs(), [])
        for path in self.succeeds(request):
            self.assert_make_up(datagrams, path)
        self.assertEqual(len(datagrams), 7 + 5 + 8)

    def test_one_antenna_or_their_sum(self):
        save("array", Recording(antennas=3, channels=4, channel_width=-1.0).join())
        for flags in ["-a 1 -s 1 -n 2", "-i 1,2,0.5"]:
            with self.subTest(flags):
                [path] = self.succeeds(f"{SMALL} {flags} array")
                self.assert_make_up(self.receive(f"{SMALL} {flags} array"), path)

    def test_pipe_of_unknown_length(self):
        with subprocess.Popen(["cat", "scan.0000.raw"], stdout=subprocess.PIPE) as writer:
            datagrams = self.receive(f"{SMALL} -", stdin=writer.stdout)
        found = np.concatenate([parse(datagram)[3] for datagram in datagrams])
        np.testing.assert_allclose(found, sigproc.spectra(GOOD.voltages()[0], 16, 4)[:, 0], rtol=1e-4)

    def test_padding(self):
        self.succeeds(f"{SMALL} scan")
        _, values = sigproc.read(FIRST_OUTPUT)
        shortest = Path(FIRST_OUTPUT).stat().st_size - values.nbytes
        for bare, padded in [(shortest, 404), (384, 404), (385, 916), (404, 916), (410, 916)]:
            with self.subTest(bare):
                stem = "scan" + "n" * (bare - shortest)
                save(stem, GOOD.join())
                header, length, padding, _ = parse(self.receive(f"{SMALL} {stem}")[0])
                self.assertEqual(length, padded)
                self.assertEqual(header["rawdatafile"], f"{stem}.0000.raw")
                self.assertEqual(sum(19 + len(text) for text in padding), padded - bare)
                for text in padding:
                    self.assertRegex(text, "^ {1,79}$")

    def test_products_together_keep_to_the_rate(self):
        start = time.monotonic()
        datagrams = self.receive("-r 0.002 -f 16,64 -t 1,1 scan")
        self.assertGreaterEqual(time.monotonic() - start, 8 * sum(map(len, datagrams)) / 0.002e9)

    def test_interrupt_ends_the_pacing(self):
        with Receiver() as receiver:
            command = spec(f"-r 1e-9 -d {receiver.address} -f 16 -t 1 scan")  # hours for a datagram
            with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
                try:
                    self.assertTrue(receiver.has_some.wait(60))
                    process.send_signal(signal.SIGINT)
                    self.assertEqual(process.wait(60), -signal.SIGINT)
                finally:
                    process.kill()
        self.assertEqual(len(receiver.datagrams), 1)

    def test_absent_receiver(self):
        # The port stays ours, but a socket that is connected to itself refuses everyone else.
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as deaf:
            deaf.bind(("127.0.0.1", 0))
            deaf.connect(deaf.getsockname())
            address = f"127.0.0.1:{deaf.getsockname()[1]}"
            for flags in ["-f 16 -t 256", "-f 16 -t 1", "-f 16,8,4 -t 1,1,1", "-f 16 -t 1 -r 1e-9"]:
                with self.subTest(flags):
                    self.fails(f"{flags} -d {address} scan", address, "no receiver")

    def test_bad_destinations(self):
        # None of these makes the resolver ask anyone.
        for destination, words in [
            ("127.0.0.1:", "no port"),
            ("127.0.0.1:0", "no port"),
            ("127.0.0.1:65536", "'65536' is no port"),
            ("127.0.0.1:-1", "no port"),
            (f"127.0.0.1:{2**64 + 1}", "no port"),
            ("night/12:30h", "no such folder"),
            (":4000", "no host"),
            ("::1:4000", "'::1' does not resolve"),
        ]:
            with self.subTest(destination):
                self.fails(f"{SMALL} -d {destination} scan", destination, words)

    def test_what_a_datagram_cannot_label_is_refused(self):
        save("array", Recording(antennas=2).join())
        with Receiver() as receiver:
            send = f"{SMALL} -d {receiver.address}"
            self.fails(f"{send} array", "2 antennas", "-a", "-i")
            self.fails(f"{send} -i 1 -S -a 0 array", "2 antennas or sums")
            self.fails(f"{send} -p 4 scan", "-p", "UDP", status=2)
        self.assertEqual(receiver.datagrams, [])

    def test_product_that_is_too_long_spares_the_others(self):
        with Receiver() as receiver:
            self.fails(f"{SLOW} -d {receiver.address} -f 8192,16 -t 1,4 scan", "product 0", "8192")
        self.succeeds(f"{SMALL} scan")
        self.assert_make_up(receiver.datagrams, FIRST_OUTPUT)
