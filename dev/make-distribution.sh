#!/usr/bin/env bash
# Builds dist/, a SPARK_HOME, from the scripts and Python of a stock Spark and the jars that assembly/pom.xml lists.
set -euo pipefail
source "$(dirname "$0")/../build/common.sh"

usage='usage: dev/make-distribution.sh [--tgz] [--base PATH]
  --tgz        compile afresh, and also write the tarball and its checksum
  --base PATH  the stock Spark to start from, a tarball or a folder; by default one is downloaded'

base='' tarball='' phases=(package)
while (($#)); do
  case $1 in
    --tgz)
      tarball=$root/spark-$(pom_value spark.version)-bin-brigade.tgz
      # An incremental compile can give other bytes than a full one.
      phases=(clean package)
      ;;
    --base)
      [[ -e ${2:-} ]] || fail "--base needs a tarball or a folder, and '${2:-}' does not exist."
      base=$(realpath -- "$2")
      shift
      ;;
    -h | --help) echo "$usage" && exit ;;
    *) fail "unknown option '$1'"$'\n'"$usage" ;;
  esac
  shift
done
require_tools git gzip java javac mvn sha256sum sha512sum tar
provide_tools unzip zip

mkdir -p "$root/work"
staging=$(mktemp -d "$root/work/staging.XXXXXX")
trap 'rm -rf "$staging"' EXIT

[[ -n $base ]] || base=$("$root/build/fetch-base" "$root/work/base")
"$root/build/lay-out-base" "$base" "$staging/dist"
"$root/build/mvn" --projects adviser,assembly/links --also-make -Dmaven.test.skip "${phases[@]}"
"$root/build/replace-jars" "$staging/dist"
"$root/build/check-links" "$staging/dist"
"$root/build/add-brigade" "$staging/dist"
rm -rf "$root/dist"
mv "$staging/dist" "$root/dist"
echo "Built $root/dist"

if [[ -n $tarball ]]; then
  "$root/build/pack" "$root/dist" "$tarball"
  echo "Built $tarball"
fi
