# The checker links no analysis: it checks every fact that it is given.
find_library(Z3_LIBRARY z3 REQUIRED)
bpftrim_layer(prove USES model LIBRARIES ${Z3_LIBRARY})
