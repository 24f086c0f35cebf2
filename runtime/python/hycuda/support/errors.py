"""An exception for each hyc_status."""


class Error(RuntimeError):
    """A call failed. Each hyc_status has a subclass."""


class ArgumentError(Error, ValueError):
    """An array or a parameter does not fit, or arrays overlap."""


class PolicyError(Error, ValueError):
    """The policy names an unknown routine or device, or a routine that is not there."""


class NoGpuError(Error):
    """The policy or the arrays need a GPU, and there is none."""


class OutOfMemoryError(Error):
    """The host or the GPU is out of memory."""


class DeviceError(Error):
    """A CUDA call or a kernel failed."""


class RoutineError(Error):
    """A routine called hyc_fail, or an assertion failed."""


class UnimplementedError(Error):
    """A stub has not been filled in."""


class StateError(Error):
    """State does not fit the call, or a failed call spoiled it."""


class VerifyError(Error):
    """The devices disagree, or a declaration is false."""


class FileError(Error):
    """A tuning or trace file cannot be used."""


class CancelledError(Error):
    """`cancel` stopped the call."""


class CapacityError(Error):
    """A list has more items than its capacity."""


# In the order of hyc_status, from 1.
BY_STATUS: list[type[Error]] = [
    ArgumentError,
    PolicyError,
    NoGpuError,
    OutOfMemoryError,
    DeviceError,
    RoutineError,
    UnimplementedError,
    StateError,
    VerifyError,
    FileError,
    CancelledError,
    CapacityError,
]
