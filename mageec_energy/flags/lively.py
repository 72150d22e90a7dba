"""The switches that most often matter, which designs try first."""

# By the share of the reference campaign's programs whose energy each moves by over 0.1% when it
# alone is changed from -O3: from 96% down to 12%. Of all switches, most move none.
LIVELY_SWITCHES = (
    *("omit-frame-pointer", "guess-branch-probability", "ivopts", "inline", "tree-loop-optimize"),
    *("tree-ch", "ira-algorithm=", "reorder-blocks-algorithm=", "unroll-all-loops"),
    *("reorder-blocks", "move-loop-invariants", "unroll-loops", "gcse", "tree-ter"),
    *("expensive-optimizations", "tree-pre", "tree-coalesce-vars", "tracer", "ira-loop-pressure"),
    *("inline-small-functions", "thread-jumps", "cprop-registers", "tree-forwprop", "tree-vrp"),
    *("toplevel-reorder", "rename-registers", "sched-pressure", "tree-dominator-opts", "tree-fre"),
    *("gcse-lm", "tree-sink", "inline-functions", "tree-loop-im", "cse-follow-jumps"),
    *("sched2-use-superblocks", "early-inlining", "live-range-shrinkage", "code-hoisting"),
    *("crossjumping", "tree-dce", "tree-loop-vectorize", "if-conversion", "tree-reassoc"),
    *("forward-propagate", "tree-sra", "tree-partial-pre", "move-loop-stores"),
    *("rerun-cse-after-loop", "dce", "tree-dse", "tree-pta", "auto-inc-dec", "ssa-phiopt"),
    *("strict-aliasing", "modulo-sched", "split-paths", "tree-slp-vectorize", "graphite-identity"),
    *("tree-scev-cprop", "loop-nest-optimize", "split-wide-types", "tree-loop-ivcanon"),
    *("tree-tail-merge", "schedule-fusion", "conserve-stack", "section-anchors", "web"),
)
