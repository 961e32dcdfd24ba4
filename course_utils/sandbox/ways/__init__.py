"""The ways to start confined kernels: on this machine, as separate users or in a container."""
