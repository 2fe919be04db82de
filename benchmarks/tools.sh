# shellcheck shell=bash
# How the benchmark jobs call each tool: every k-mer kept, K, THREADS and MEMORY_GB applied, temporary files in the
# working directory. The table of jobs is JobCatalog.java.

run_kqf() { kqf "$1" -t "$THREADS" -m "${MEMORY_GB}G" --tmp . "${@:2}"; }

# run_api OPERATION FILE...: the same through the Java API.
run_api() { "$JAVA" -cp "$JAVA_CLASSES" kqf.benchmarks.ApiBenchmark "$K" "$THREADS" "$MEMORY_GB" "$@"; }

# run_on_one_core COMMAND...: one thread, with no second core for the JIT compiler.
run_on_one_core() (
  cores=$(taskset -cp $BASHPID)
  cores=${cores##* }
  taskset -cp "${cores%%[,-]*}" $BASHPID >/dev/null
  THREADS=1 "$@"
)

# TOOL_count NAME FILE...

kqf_count() { run_kqf count -k "$K" -o "$1.cqf" "${@:2}"; }

kmc_count() {
  local format=-fq
  [[ $2 != *.fa ]] || format=-fm
  [[ $2 != *.bam ]] || format=-fbam
  printf '%s\n' "${@:2}" >.inputs
  kmc -hp -k"$K" -t"$THREADS" -m"$MEMORY_GB" -ci"${MIN_COUNT:-1}" -cs65535 $format @.inputs "$1" .
}

# FastK keeps its default memory, as BBDuk and Jellyfish do.
fastk_count() { FastK -k"$K" -T"$THREADS" -t1 -P"$PWD" -N"$PWD/$1" "${@:2}"; }

jellyfish_count() { jellyfish count -C -m "$K" -t "$THREADS" -s 100M -o "$1.jf" "${@:2}"; }

# kqf_freeze NAME ARGUMENT...: all k-mers of the files as NAME.xor.
kqf_freeze() {
  [[ ! -f $1.xor ]] || return 0
  kqf_count "$@"
  run_kqf freeze --min-count 1 "$1.cqf" -o "$1.xor"
}

# kqf_each DIR FILE...
kqf_each() { run_kqf count -k "$K" --each -o "$1" "${@:2}"; }

# count_each TOOL_count FILE...: one process a file.
count_each() {
  local file name
  for file in "${@:2}"; do
    name=${file##*/}
    "$1" "${name%.*}" "$file"
  done
}

# prepare_database TOOL NAME FILE...: counts into TOOL/NAME/db, unless an earlier job has.
prepare_database() (
  [[ ! -d $1/$2 ]] || exit 0
  mkdir -p "$1/$2.part"
  (cd "$1/$2.part" && "$1_count" db "${@:3}")
  mv "$1/$2.part" "$1/$2"
)

# These take the NAMEs of prepared databases.

kmc_union() { kmc_tools -hp -t"$THREADS" simple "$PREPARED/kmc/"{"$2","$3"}/db union "$1" -ocsum -cs65535; }
fastk_union() { Fastmerge -ht -T"$THREADS" "$1" "$PREPARED/fastk/"{"$2","$3"}/db; }
kmc_transform() { kmc_tools -hp -t"$THREADS" transform "$PREPARED/kmc/$1/db" "${@:2}"; }

# kqf_query SEQUENCES FILTER...
kqf_query() { run_kqf query -s "$@" >out; }

# TOOL_screen REFERENCE READS: splits the reads by whether two of their k-mers are in the reference.

kqf_screen() {
  kqf_freeze reference "$1"
  run_kqf filter --min-hits 2 reference.xor "$2" --matched matched.fq --unmatched unmatched.fq
}

bbduk_screen() {
  bbduk.sh threads="$THREADS" k="$K" mm=f mkh=2 forbidn=t ref="$1" in="$2" outm=matched.fq out=unmatched.fq
}

# prepare_kraken FASTA: a database of the one reference, in a taxonomy of two nodes.
prepare_kraken() {
  [[ ! -f kraken/hash.k2d ]] || return 0
  mkdir -p kraken/taxonomy
  printf '%s\t|\t1\t|\tno rank\t|\n' 1 2 >kraken/taxonomy/nodes.dmp
  printf '%s\t|\t%s\t|\t\t|\tscientific name\t|\n' 1 root 2 host >kraken/taxonomy/names.dmp
  sed -E 's/^>\S*/&|kraken:taxid|2/' "$1" >host.fa
  kraken2-build --db kraken --add-to-library host.fa --no-masking
  kraken2-build --db kraken --build --threads "$THREADS"
}

# kraken_filter READS
kraken_filter() {
  kraken2 --db "$PREPARED/kraken" --threads "$THREADS" --quick --output - --unclassified-out /dev/null "$1"
}

# kqf_survey FASTA...: all pairwise distances, from sampled k-mers.
kqf_survey() {
  kqf_each samples --scaled 1024 "$@"
  run_kqf compare samples/*.cqf >out
}

# prepare_cobs DIR
prepare_cobs() { [[ -f cohort.cobs_compact ]] || cobs compact-construct -T "$THREADS" "$1" cohort.cobs_compact; }

# cobs_query SEQUENCES INDEX
cobs_query() { cobs query -T "$THREADS" -t 0.8 -f "$1" -i "$2" >out; }

# Query sequences

# extract_substrings COUNT LENGTH FASTA: evenly spaced substrings of a genome with one record.
extract_substrings() {
  tail -n +2 "$3" | tr -d '\n' | awk -v count="$1" -v size="$2" '{
    # A prime stride scatters them, so that consecutive ones do not overlap.
    for (i = 0; i < count; i++) print ">query" i "\n" substr($0, 1 + int(i * 7919 % count * (length - size) / count), size)
  }'
}

# Five substrings of 1 kb from each genome.
extract_genes() {
  awk 'FNR % 5000 == 100 { print ">gene" ++genes; left = 1000 }
       left > 0 { print substr($0, 1, left); left -= length }' "$@"
}

# About 1 kb: seven reads end to end.
concatenate_reads() { awk 'NR == 1 { print ">gene" } NR % 4 == 2; NR == 28 { exit }' "$1"; }

# Answers. Tools cap large counts differently, so these cap them at 1000.

# Prints the distinct k-mers, the singletons and the sum of the counts.
summarize_histogram() {
  awk '{ distinct += $2; singletons += ($1 == 1) * $2; total += ($1 < 1000 ? $1 : 1000) * $2 }
       END { printf "%.0f %.0f %.0f\n", distinct, singletons, total }'
}

# summarize_spectrum TOOL: the same of all the databases in the working directory.
summarize_spectrum() {
  local db
  case $1 in
    kqf) for db in *.cqf; do kqf histo "$db"; done ;;
    fastk) for db in *.hist; do Histex -A -h1:1000 "$db"; done ;;
    kmc) for db in *.kmc_pre; do kmc_tools -hp transform "${db%.*}" histogram .rows -cx65535 && cat .rows; done ;;
  esac | summarize_histogram
}

checksum_dump() { sed -E 's/\t[0-9]{4,}$/\t1000/' | cksum; }
sum_column() { awk -F'\t' -v column="$1" '{ sum += $column } END { printf "%.0f\n", sum }'; }
count_positive() { awk -v column="$1" '$column + 0 > 0 { rows++ } END { printf "%.0f\n", rows }'; }
