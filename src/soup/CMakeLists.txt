target_sources(soup_objects PRIVATE census.c pattern.c plan.c)
foreach(folder cpu fate format gpu job name team)
  add_subdirectory(${folder})
endforeach()
