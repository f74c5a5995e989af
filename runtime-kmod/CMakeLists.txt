# The module is built by Kbuild, for each kernel, when it is needed.
lockgap_resources(runtime-kmod Kbuild dkms.conf)
foreach(folder IN ITEMS . common hooks log tables)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.h)
  lockgap_resources(runtime-kmod/${folder} ${sources})
endforeach()
