# The module is built by Kbuild, for each kernel, when it is needed.
file(GLOB sources CONFIGURE_DEPENDS *.c *.h)
lockgap_resources(runtime-kmod Kbuild dkms.conf ${sources})
