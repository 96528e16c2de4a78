asz_add_script_test(released COMMAND ${Python3_EXECUTABLE} -m unittest test_released
                    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
