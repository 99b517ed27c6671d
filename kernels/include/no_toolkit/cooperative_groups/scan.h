// Without a CUDA Toolkit, texscope/cooperative_groups.h stands in for this header.
