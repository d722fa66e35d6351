#!/bin/sh
# `go test -exec` starts each test program through this, in its package's folder. It tells the trace whose
# reads follow. The first argument is the root of the tree.
root=$1
shift
folder=$(pwd -P)
case $folder in "$root") part=. ;; *) part=${folder#"$root"/} ;; esac
test -e "/b3ubot-trace/own/$part"
exec "$@"
