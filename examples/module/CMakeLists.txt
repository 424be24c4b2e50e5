cmake_minimum_required(VERSION 4.4)
project(mymodule LANGUAGES CXX)
enable_testing()

find_package(TorchExtension REQUIRED COMPONENTS Python)
torch_add_extension(mymodule PYTHON_MODULE SOURCES module.cpp TEST test_mymodule.py DESTINATION .)
