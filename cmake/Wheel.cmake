# What the Python wheel holds besides its modules: the shared library, and the command.

# A wheel cannot hold links, so the library has one plain name.
set_property(TARGET lissom_shared PROPERTY VERSION)
set_property(TARGET lissom_shared PROPERTY SOVERSION)

install(TARGETS lissom_shared LIBRARY DESTINATION lissom COMPONENT wheel)
install(TARGETS lissom RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
