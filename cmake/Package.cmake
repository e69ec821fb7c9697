# The Debian package: everything that `make install` gives, under /usr.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Lissom maintainers <maintainers@users.noreply.lissom.example>")
set(CPACK_PACKAGE_DESCRIPTION
    "Fits a smooth curve and its confidence band to a table, and plots them.
Holds the lissom command and the C library with its headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# The shared libraries are found from the binaries. The pkg-config file and the static library
# need the development packages as well.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libgsl-dev, libjansson-dev, libopenblas-pthread-dev, zlib1g-dev")
# The command opens these libraries only for a PNG, and is merely slower without them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "gnuplot-nox | gnuplot, libexpat1, libisal2, libpangocairo-1.0-0")

include(CPack)
