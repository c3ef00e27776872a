# Where kernels come from on a system whose apt knows no Debian mirror, and once they have left the mirror. debootstrap
# keeps both addresses current.
function(bpftrim_address variable file pattern help)
  if(NOT ${variable} AND EXISTS ${file})
    file(READ ${file} text)
    string(REGEX MATCH "${pattern}" ignored "${text}")
    set(${variable} "${CMAKE_MATCH_1}" CACHE STRING ${help} FORCE)
  endif()
  target_compile_definitions(bpftrim_kernel PRIVATE ${variable}="${${variable}}")
endfunction()

bpftrim_address(BPFTRIM_DEFAULT_MIRROR /usr/sbin/debootstrap "\nDEF_MIRROR=\"([^\"]+/debian)\"" "The URL of Debian's mirror")
bpftrim_address(BPFTRIM_DEFAULT_ARCHIVE /usr/share/debootstrap/scripts/etch "\ndefault_mirror ([^\n]+)"
                "The URL of Debian's archive")
