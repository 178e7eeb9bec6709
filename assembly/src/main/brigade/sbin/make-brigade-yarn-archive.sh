#!/usr/bin/env bash
# Writes this distribution's jars into an archive for spark.yarn.archive.
set -euo pipefail

if (($# != 1)) || [[ $1 != *.zip ]]; then
  echo "usage: ${0##*/} ARCHIVE.zip" >&2
  exit 1
fi
archive=$(realpath -- "$1")

# zip would add to an old archive, and keep its stale jars.
rm -f "$archive"
cd "$(dirname "$0")/../jars"
zip --quiet -0 -X "$archive" ./*.jar
echo "Wrote $archive. Copy it to HDFS and set spark.yarn.archive to its URL."
