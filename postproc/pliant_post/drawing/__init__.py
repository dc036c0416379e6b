"""From a frame to a picture: the camera, the colours, the shapes, and ParaView."""
