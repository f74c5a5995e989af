file(GLOB profiles CONFIGURE_DEPENDS ../profiles/*.toml)
file(GLOB scripts CONFIGURE_DEPENDS *.sh init)
lockgap_resources(profiles ${profiles})
lockgap_resources(guest ${scripts})
foreach(folder IN ITEMS classes lib setup)
  file(GLOB script_library CONFIGURE_DEPENDS ${folder}/*.sh)
  lockgap_resources(guest/${folder} ${script_library})
endforeach()
lockgap_resources(. guest-packages.txt ../devices.toml ../exceptions.toml ../modules.tsv)

# For another architecture, lockgap compiles the exercisers when it first needs them.
file(GLOB exerciser_folders RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS exercisers/*)
foreach(folder IN LISTS exerciser_folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*)
  lockgap_resources(${folder} ${sources})
endforeach()

add_library(exerciser_support STATIC
  exercisers/common/attribute_files.cpp
  exercisers/common/crew.cpp
  exercisers/common/impatience.cpp
  exercisers/common/program.cpp
  exercisers/devices/survey.cpp
  exercisers/network/frames.cpp
  exercisers/network/interface.cpp
  exercisers/network/queries.cpp
  exercisers/network/receive_filter.cpp)
target_include_directories(exerciser_support PUBLIC exercisers)
target_link_libraries(exerciser_support PUBLIC Threads::Threads)
lockgap_without_sanitizer(all exerciser_support)

# Builds exercise-<class> from the named files of exercisers/<class>.
function(add_exerciser class)
  list(TRANSFORM ARGN PREPEND exercisers/${class}/ OUTPUT_VARIABLE sources)
  add_executable(exercise-${class} ${sources})
  target_link_libraries(exercise-${class} PRIVATE exerciser_support)
  lockgap_without_sanitizer(all exercise-${class})
  # Relocating the shared C++ library is slow under emulation.
  target_link_options(exercise-${class} PRIVATE -static-libstdc++ -static-libgcc -Wl,--gc-sections)
  set_target_properties(exercise-${class} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${LOCKGAP_RESOURCE_DIR}/guest")
endfunction()

add_exerciser(classes
  attributes.cpp block.cpp display.cpp input.cpp inventory.cpp main.cpp scsi.cpp sequencer.cpp
  small_classes.cpp terminal.cpp usb.cpp video.cpp)
find_path(DRM_HEADERS drm_fourcc.h PATH_SUFFIXES libdrm REQUIRED)
target_include_directories(exercise-classes SYSTEM PRIVATE ${DRM_HEADERS})
target_link_libraries(exercise-classes PRIVATE drm)
add_exerciser(ethernet disruptions.cpp hardware_clock.cpp main.cpp quirks.cpp xdp.cpp)
add_exerciser(mark main.cpp)
add_exerciser(server hid_device.cpp input_device.cpp line_discipline.cpp main.cpp taps.cpp)
add_exerciser(sound card.cpp main.cpp midi_session.cpp mixer.cpp pcm_session.cpp pcm_setup.cpp)
add_exerciser(stream main.cpp)
add_exerciser(survey main.cpp)
add_exerciser(wifi main.cpp netlink.cpp radio.cpp)
target_link_libraries(exercise-wifi PRIVATE mnl)

find_library(IBVERBS_LIBRARY ibverbs)
if(IBVERBS_LIBRARY)
  add_exerciser(rdma endpoint.cpp main.cpp object_churn.cpp port.cpp)
  target_link_libraries(exercise-rdma PRIVATE ${IBVERBS_LIBRARY})
else()
  message(STATUS "Leaving out the RDMA exerciser, which needs libibverbs-dev")
endif()
