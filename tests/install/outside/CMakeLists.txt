# A project of someone else's, which knows only the installed files.
cmake_minimum_required(VERSION 3.21)
project(outside LANGUAGES C)

find_package(anysize 1.0 REQUIRED)

add_executable(shared main.c)
target_link_libraries(shared PRIVATE anysize::maxwell anysize::soup anysize::spec anysize::synthesis)

add_executable(static main.c)
target_link_libraries(static PRIVATE anysize::maxwell_static anysize::soup_static anysize::spec_static
                                     anysize::synthesis_static)
