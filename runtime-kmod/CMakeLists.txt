# The module is built by Kbuild, for each kernel, when it is needed.
lockgap_resources(runtime-kmod Kbuild dkms.conf)
lockgap_resources(runtime-kmod/fuzz fuzz/Kbuild)
foreach(folder IN ITEMS . common fuzz hooks log tables)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.h)
  lockgap_resources(runtime-kmod/${folder} ${sources})
endforeach()
