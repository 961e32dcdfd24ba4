#!/usr/bin/env bash
# Gradescope runs this once, to build its image.
set -euo pipefail
cd "$(dirname "$0")/.."
# Without Landlock, each kernel is a separate user, who must be able to read Python.
umask 022

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install --yes libseccomp2 python3-venv

# The image's Python may be too old, so it only installs uv, which fetches one that is not.
python3 -m venv uv
uv/bin/pip install --upgrade pip
uv/bin/pip install 'uv>=0.8,<1'
export UV_PYTHON_INSTALL_DIR="$PWD/python"
uv/bin/uv venv --python "$(cat source/python.txt)" venv
uv/bin/uv pip install --python venv --compile-bytecode --no-cache -r source/requirements.txt

# Otherwise every submission would wait for matplotlib to list the fonts.
venv/bin/python -c 'import matplotlib.font_manager'
venv/bin/python -m compileall -q source/course_utils
chmod a+x . source
chmod -R a+rX source/course_utils
