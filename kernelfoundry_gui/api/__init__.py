"""What Python callers are offered, without NiceGUI. The public names are those that docs/api.md lists."""

from kernelfoundry_gui.api.profile import Profile, load
from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.warnings import ProfileWarning

__all__ = ["InputError", "Profile", "ProfileWarning", "load"]
