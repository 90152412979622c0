"""Seeds from the small documents that most tests share."""
import samples


def fuzz_seeds():
    yield "Plain wörds".encode("utf-16")
    yield b"<html><title>Terms</title><p>Some <b>words</b><!-- aside --></html>"
    yield samples.pdf("Some words")
