"""Which of a file's frames to read."""

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.imaging.errors import SeveralFramesError
from di_desktop.imaging.limits import check_frame_count


def chosen_frame(frame: int | None, count: int) -> int:
    """A file with one frame needs no choice, and ignores one."""
    if count == 1:
        return 0
    check_frame_count(count)
    if frame is None:
        raise SeveralFramesError(count)
    if not 0 <= frame < count:
        raise RefusedError(
            msg("There is no frame {frame}. Choose one from 1 to {count}.", frame=frame + 1, count=count)
        )
    return frame
