"""Read curves from TensorBoard's event files."""

import struct
from typing import Any

from realgain.errors import Refusal
from realgain.io.source import Source, translate_io_errors, validate_size
from realgain.readers.trainers.curve_log import PARTIAL_FILE_WARNING, CurveLog, Row, validate_step

# A record is its length and a checksum, then an Event and another checksum.
HEADER = struct.Struct("<Q4x")
CHECKSUM_SIZE = 4
# By TensorFlow's number for float32 and float64.
TENSOR_FORMATS = {1: struct.Struct("<f"), 2: struct.Struct("<d")}


def is_event_file(source: Source) -> bool:
    """Return whether `source` is an event file, by its name or by the version in its first record."""
    return "tfevents" in source.path.name or b"\x1a\rbrain.Event:" in source.head_bytes[:48]


def read_event_file(source: Source) -> list[CurveLog]:
    """Return the log of the scalars in the event file `source`."""
    try:
        from google.protobuf.message import DecodeError
        from tensorboard.compat.proto.event_pb2 import Event
    except ImportError:
        raise Refusal(
            f"{source.name}: reading TensorBoard's event files needs the extra `tensorboard`; "
            "run `pip install tensorboard`"
        ) from None
    rows: list[Row] = []
    warnings = []
    with translate_io_errors(source.name, DecodeError), source.open() as file:
        while header := file.read(HEADER.size):
            size = HEADER.unpack(header.ljust(HEADER.size, b"\0"))[0] + CHECKSUM_SIZE
            validate_size(f"{source.name}, a damaged record", size)
            if len(record := file.read(size)) < size:
                warnings.append(PARTIAL_FILE_WARNING.format(name=source.name))
                break
            event = Event.FromString(record[:-CHECKSUM_SIZE])
            for value in event.summary.value:
                if (scalar := _get_scalar(value)) is not None:
                    if not rows or rows[-1][0] != event.step or value.tag in rows[-1][1]:
                        rows.append((validate_step(event.step, source.name), {}))
                    rows[-1][1][value.tag] = scalar
    return [CurveLog(source.name, "TensorBoard", rows, warnings=warnings)]


def _get_scalar(value: Any) -> float | None:
    """Return the number in the summary `value`, or None if it is an image, text or the like."""
    if value.HasField("simple_value"):
        return float(value.simple_value)
    tensor = value.tensor
    if tensor.tensor_shape.dim or not (layout := TENSOR_FORMATS.get(tensor.dtype)):
        return None
    if len(tensor.tensor_content) == layout.size:
        return float(layout.unpack(tensor.tensor_content)[0])
    return next(iter(tensor.float_val or tensor.double_val), None)
