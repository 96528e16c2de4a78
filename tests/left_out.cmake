# Tests that a sanitizer's run leaves out, since it could find nothing in them that it does not find in others.
# The plain build runs every test.
set(left_out "")

if(CMAKE_C_FLAGS MATCHES "-fsanitize")
  # It adds only stores that no sanitizer sees.
  list(APPEND left_out image_cpu_planes_large)
  # They test where files go, and only the plain build is installed.
  list(APPEND left_out install_configure install_deb install_tree)
  # Their work is NVRTC's.
  list(APPEND left_out cards_sample cards_sample_nvrtc12 cards_sample_nvrtc13 fft_cufft_compile fft_steps_text_nvrtc
                       image_gpu_compile kept_kernels spec_gpu_compile)
  # The kernel of fft_gpu_engine_sim, fft_properties_sim and fft_steps_sim again, at other lengths.
  list(APPEND left_out fft_reports_sim fft_reports_large_sim fft_sweep_sim)
  # The kernels and the driver of image_properties_sim again.
  list(APPEND left_out image_large_sim image_reports_sim)
  # The code of maxwell_engine_cpu and maxwell_engine_sim again, against closed forms or at larger indices.
  list(APPEND left_out maxwell_absorbers maxwell_propagation maxwell_large_sim)
  # Larger grids for the code of the other Maxwell tests.
  list(APPEND left_out maxwell_conformance maxwell_conformance_sim)
  # Most of its time is WSClean's, and cleaner_cpu runs the same code as cleaner_sim.
  list(APPEND left_out cli_image_pipeline cleaner_sim)
  # The code of maxwell_poles and maxwell_spectra again, against closed forms.
  list(APPEND left_out maxwell_flux)
  # The code of maxwell_shapes and maxwell_media_sim again, likewise.
  list(APPEND left_out maxwell_media)
  # The code of mapper and synthesis_job again, on a wider field.
  list(APPEND left_out mapper_wide_field)
  # The code of cli_random, cli_image, cli_random_sim and spec_library_on_gpu_sim again, on other inputs.
  list(APPEND left_out cli_conformance cli_conformance_sim cli_image_conformance cli_polyphase_sim)
  # The code of soup_command and the other soup tests again, on more soups.
  list(APPEND left_out soup_conformance soup_fate_golly soup_frequencies soup_gpu_compile soup_universe_avx512)
  # The code of the other tests of ranks again.
  list(APPEND left_out ranks_hosts ranks_slabs_alone ranks_spec_conformance ranks_image_conformance
                       ranks_maxwell_conformance ranks_soup_conformance)
  # The code of the command's other tests again.
  list(APPEND left_out docs_commands)
  # No sanitizer starts under their cap on memory.
  list(APPEND left_out faults_limits faults_library_limits_sim)
  # NAME_baseline and NAME_wide have the narrowest and the widest vectors. All other tests use the machine's own.
  foreach(isa avx2 avx512)
    list(APPEND left_out fft_cpu_engine_${isa} fft_cpu_executor_${isa} spec_cpu_driver_${isa})
  endforeach()
endif()

if(CMAKE_C_FLAGS MATCHES "-fsanitize=thread")
  # It cannot see Open MPI's own synchronisation.
  list(APPEND left_out ranks_command ranks_image ranks_library ranks_maxwell ranks_slabs ranks_slabs_sim ranks_soup
                       ranks_spec ranks_tools_sim)
  # Other tests start the same threads.
  list(APPEND left_out faults_calls_sim faults_disks faults_locale_change faults_other_runs faults_surroundings_sim
                       released)
  # What they test runs on one thread.
  list(APPEND left_out cli_plot_tables maxwell_formulas maxwell_language maxwell_plan maxwell_printed_sim)
  list(APPEND left_out compile_errors nvrtc fft_math fft_reference fft_sweep_cpu fft_far_places_cpu
                       hdf5_bitshuffle image_choice image_fit spec_gpu_plans spec_mutations)
  list(APPEND left_out soup_apgcode soup_fate_classes soup_fate_known soup_fate_worker soup_haul soup_plan soup_rle
                       soup_split soup_step soup_tally soup_universe soup_universe_avx2 soup_universe_baseline)
  # Other soups, on the threads of soup_command and soup_faults_sim.
  list(APPEND left_out soup_driver_sim soup_reports soup_resume)
  # Their transfers are too small for a second thread; fft_pieces_staged_sim has the same ones on several.
  list(APPEND left_out image_gpu_driver_sim image_gpu_placement)
  # They test kernels, whose blocks all run on one thread. fft_properties_sim starts the same threads.
  list(APPEND left_out fft_far_places_sim fft_gpu_engine_sim fft_steps_sim fft_steps_text_sim)
  list(APPEND left_out image_gpu_planes_sim maxwell_poles_sim maxwell_spectra_sim)
  list(APPEND left_out maxwell_currents_sim maxwell_waves_sim)
  # Other kernels or sizes, on the threads of image_calls_sim and image_properties_cpu.
  list(APPEND left_out image_properties_sim image_errors image_reports_cpu)
  # Likewise, on the threads of fft_properties_cpu and fft_cpu_engine_wide.
  list(APPEND left_out fft_reports_cpu)
  # Likewise, on the threads of cli_image.
  list(APPEND left_out cli_image_options cli_image_real cli_image_views)
  # Likewise, on the threads of synthesis_job and image_calls_sim.
  list(APPEND left_out mapper_sim synthesis_job_reports)
  # Likewise, on the threads of cli_random, cli_random_sim, cli_plot and spec_library_on_gpu_sim.
  list(APPEND left_out cli_bad_input cli_complex cli_dialects cli_examples cli_metadata cli_options cli_polyphase
                       cli_reports)
  # maxwell_devices_sim shares their sources, media and monitors among threads, and maxwell_engine_cpu their slabs.
  list(APPEND left_out maxwell_axes maxwell_poles maxwell_repeats maxwell_restart maxwell_waves)
  # maxwell_device_baseline starts the same threads.
  list(APPEND left_out maxwell_device_avx2 maxwell_device_avx512)
  # NAME_wide shares the same work among threads, and its wider vectors reach further.
  list(APPEND left_out fft_cpu_engine_baseline fft_cpu_executor_baseline spec_cpu_driver_baseline)
  foreach(isa ${ASZ_ISAS})
    list(APPEND left_out image_cpu_subgrids_${isa})
  endforeach()
endif()

# CI also leaves out the slowest of the rest, to end in time. `make sanitize` runs them.
if(ANYSIZE_QUICK_SANITIZERS AND CMAKE_C_FLAGS MATCHES "-fsanitize")
  list(APPEND left_out cli_plot cli_streams docs_c_sim maxwell_axes_sim maxwell_command spec_library_on_gpu_sim)
  if(CMAKE_C_FLAGS MATCHES "-fsanitize=thread")
    list(APPEND left_out cli_h5_outputs cli_image cli_info cli_outputs cli_random cli_safety cli_simulate cli_tiles_sim
                         fft_cpu_engine_wide fft_cufft_sim fft_pieces fft_properties_sim hdf5_h5py image_options_sim
                         image_properties_cpu mapper maxwell_engine_cpu maxwell_folders maxwell_formats
                         maxwell_probe_files maxwell_spectra soup_command spec_cpu_driver_wide
                         synthesis_measurement_set)
  else()
    list(APPEND left_out cli_image_options cli_image_views cli_options fft_cpu_engine_baseline fft_gpu_engine_sim
                         image_gpu_driver_sim image_properties_sim maxwell_axes maxwell_poles maxwell_restart
                         maxwell_waves ranks_command ranks_image ranks_maxwell ranks_soup ranks_spec
                         rawspec_calls_on_gpu_sim soup_driver_sim soup_fate_known soup_fate_worker soup_reports
                         soup_resume spec_cpu_driver_baseline spec_gpu_plans)
  endif()
endif()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/CTestCustom.cmake CONTENT "set(CTEST_CUSTOM_TESTS_IGNORE ${left_out})\n")
