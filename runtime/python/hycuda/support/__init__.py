"""What all generated modules share. A module uses only the names here."""

from . import public
from .binding import Binding
from .instance import Instance

__all__ = ["Binding", "Instance", "public"]
