"""Encodes pictures as H.264 in the form that players and browsers accept."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pliant_post.programs import Helper

USUAL_RATE = 25
SHORTEST_SECONDS = 2


def default_rate(frame_count: int) -> float:
    return min(USUAL_RATE, max(1, frame_count // SHORTEST_SECONDS))


def write_video(pictures: Iterable[Any], size: tuple[int, int], rate: float, path: Path) -> None:
    command = (
        *("ffmpeg", "-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgb24"),
        *("-video_size", f"{size[0]}x{size[1]}", "-framerate", str(rate), "-i", "pipe:"),
        # Players guess the colour space from the size unless the file names it.
        *("-vf", "scale=out_color_matrix=bt709", "-colorspace", "bt709"),
        *("-color_primaries", "bt709", "-color_trc", "bt709"),
        *("-c:v", "libx264", "-crf", "18", "-pix_fmt", "yuv420p", "-movflags", "+faststart"),
        *("-f", "mp4", f"file:{path}"),
    )
    with Helper("ffmpeg", command) as ffmpeg:
        for picture in pictures:
            ffmpeg.send(picture.tobytes())
