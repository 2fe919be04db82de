# shellcheck shell=sh disable=SC2154 # bin/kqf sets home, java_home, classpath and subcommand
# The launcher's cache: the jars of a checkout and the JVM's AOT cache.
#
# Each entry is keyed by a checksum of its inputs, created in a temporary directory and renamed atomically. So none
# is ever stale, partially written or modified under a running JVM. Locks only avoid duplicate work.

# Sets cache: KQF_CACHE, else a checkout's target/ if it is writable, else the user's cache directory.
select_cache_directory() {
  if [ -n "${KQF_CACHE:-}" ]; then
    cache=$KQF_CACHE
  elif [ -f "$home/pom.xml" ] && [ -w "$home" ] && { [ ! -e "$home/target" ] || [ -w "$home/target" ]; }; then
    cache=$home/target/launcher
  else
    cache=${XDG_CACHE_HOME:-${HOME:-/dev/null}/.cache}/kqf
  fi
  case $cache in /*) ;; *) cache=$PWD/$cache ;; esac
}

ensure_cache_writable() {
  mkdir -p "$cache" 2>/dev/null && [ -w "$cache" ]
}

# Sets temp_directory to a new directory that is deleted when the calling subshell ends.
create_temp_directory() {
  temp_directory=$(mktemp -d "$cache/temp.XXXXXX") || exit
  trap 'rm -rf "$temp_directory"' EXIT
  trap 'exit 130' HUP INT TERM
}

# prune_cache PREFIX: keeps the five newest entries of a kind, and deletes temporary directories older than a day.
prune_cache() (
  cd "$cache" || exit
  # shellcheck disable=SC2012 # the names are ours
  ls -dt "$1"-[0-9]* | tail -n +6 | xargs rm -rf
  find . -maxdepth 1 -name 'temp.??????' -mtime +0 -exec rm -rf {} +
)

# list_sources ACTION...: applies find's ACTION to the files in the working directory that the jars depend on.
list_sources() {
  find pom.xml ./*/pom.xml .mvn packaging/*.xml cqf-core/src/main kmer/src/main io/src/main pipelines/src/main \
    cli/src/main -type f ! -name '.*' ! -name '*~' "$@" 2>/dev/null
}

# compute_build_key DIR: sets build_key to the name of the cache entry for the sources in DIR.
compute_build_key() {
  build_key=$(cd "$1" && list_sources -exec cksum {} + | LC_ALL=C sort | cksum)
  build_key=jars-${build_key% *}
}

# Builds a copy of the sources, so that the checkout may be read-only or in use by another build.
# Prints the name of the entry, which is the copy's: the sources may have changed since the caller computed its key.
build_jars() (
  flock 9 2>/dev/null
  [ -d "$cache/$build_key" ] && echo "$build_key" && exit
  command -v mvn >/dev/null || die "building from a checkout needs Maven 3.10 or later"
  find_java javac
  echo "kqf: building, once for these sources ..." >&2
  create_temp_directory
  (cd "$home" && list_sources | sort -u | tar -cf - -T -) | tar -xf - -C "$temp_directory" || exit
  cd "$temp_directory" || exit
  JAVA_HOME=$java_home mvn -B -q package -pl packaging -am -Dmaven.test.skip -Dkqf.archiveFormat=dir \
    </dev/null >build.log 2>&1 9>&- || {
    grep '^\[ERROR\]' build.log >&2 || cat build.log >&2
    die "the build failed"
  }
  compute_build_key .
  mv packaging/target/kqf-*/kqf-*/lib "$cache/$build_key" && touch "$cache/$build_key" || exit
  prune_cache jars
  echo "$build_key"
) 9>>"$cache/build.lock"

# Sets jar_directory to the directory of the checkout's jars, building them if these sources have none.
find_or_build_jars() {
  compute_build_key "$home"
  # A checkout that its owner has built serves those who can only read it.
  for jar_directory in "$cache/$build_key" "$home/target/launcher/$build_key"; do
    [ -d "$jar_directory" ] && return
  done
  ensure_cache_writable || die "cannot build in $cache: set KQF_CACHE to a writable directory"
  jar_directory=$cache/$(build_jars) || exit
}

# train_aot_cache JVM_OPTION...: records each command on simulated reads and stores the classes and profiles in $aot_cache.
# A failure leaves an empty file, which suppresses retries for an hour.
train_aot_cache() (
  flock -n 9
  [ $? -ne 1 ] || exit # another run is training
  create_temp_directory
  "$java_home/bin/java" "$@" -XX:AOTMode=record -XX:AOTConfiguration="$temp_directory/record" -cp "$classpath" \
    -XX:CompilerDirectivesFile="$home/libexec/training-directives" kqf.cli.AotTrainingRun "$temp_directory" \
    "$home/libexec/small-job-directives" &&
    "$java_home/bin/java" "$@" -XX:AOTMode=create -XX:AOTConfiguration="$temp_directory/record" -cp "$classpath" \
      -XX:AOTCache="$temp_directory/cache" ||
    : >"$temp_directory/cache"
  mv -f "$temp_directory/cache" "$aot_cache" && prune_cache aot
) 9>>"$cache/train.lock"

# Training pays only if later runs find its result. A container that starts afresh for each command has a new default
# directory each time, so the first run there only creates it. Workflows then ask for the version in the same container.
may_train_aot_cache() {
  [ -z "${KQF_CACHE:-}" ] && [ ! -f "$home/pom.xml" ] || return 0
  [ -d "$cache" ] && [ "$subcommand" != --version ] && return
  ensure_cache_writable
  return 1
}

# find_or_train_aot_cache JVM_OPTION...: sets aot_cache to the AOT cache of these jars on this JVM; fails if there
# is none. The JVM would run the cached classes of a jar that has since changed, hence the key. It uses only what a
# container image preserves: content, and times in whole seconds.
find_or_train_aot_cache() {
  aot_cache=$({
    stat -L -c '%n %s %Y' "$jar_directory"/*.jar "$java_home/lib/modules" ||
      stat -L -f '%N %z %m' "$jar_directory"/*.jar "$java_home/lib/modules" # BSD
    cat "$jar_directory"/cqf-core*.jar "$jar_directory"/kmer*.jar "$jar_directory"/io*.jar \
      "$jar_directory"/pipelines*.jar "$jar_directory"/cli*.jar "$home"/libexec/*
    echo "$@"
  } 2>/dev/null | cksum)
  aot_cache=$cache/aot-${aot_cache% *}
  [ -s "$aot_cache" ] && return
  may_train_aot_cache || return
  [ -z "$(find "$aot_cache" -mmin -60 2>/dev/null)" ] && ensure_cache_writable || return
  train_aot_cache "$@" </dev/null >/dev/null 2>&1
  [ -s "$aot_cache" ]
}
