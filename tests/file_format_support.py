"""Builders of archives and table files, valid or not."""

import io
import json
import tarfile
import zipfile

import pandas as pd
import pyarrow
from pyarrow import parquet as arrow_parquet

MIB = 1 << 20


CSV_HEADER = b"version,item,score\n"


def encode_json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def make_tar_header(size, kind=tarfile.REGTYPE, name="a.csv"):
    member = tarfile.TarInfo(name)
    member.size, member.type = size, kind
    return member.tobuf()


def make_tar(members):
    blocks = (
        make_tar_header(len(data), name=name) + data + bytes(-len(data) % 512) for name, data in members
    )
    return b"".join(blocks) + bytes(1024)


def make_zip(members, declared_size=None):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
            archive.getinfo(name).file_size = declared_size or len(data)
    return file.getvalue()


def make_workbook(old=b"", new=b""):
    pd.DataFrame({"version": ["a"], "item": ["q"], "score": [1]}).to_excel(file := io.BytesIO(), index=False)
    archive = zipfile.ZipFile(file)
    return make_zip({name: archive.read(name).replace(old, new) for name in archive.namelist()})


def make_parquet(columns, **options):
    arrow_parquet.write_table(pyarrow.table(columns), file := io.BytesIO(), store_schema=False, **options)
    return file.getvalue()
