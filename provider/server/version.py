"""The version that clients are told. Only this folder is installed, so it repeats VERSION."""

VERSION = "2.0.0"
