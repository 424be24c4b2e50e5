cmake_minimum_required(VERSION 4.4)
project(myproject LANGUAGES CXX)
include(cmake/LinkCompileCommands.cmake)
enable_testing()

find_package(TorchExtension REQUIRED COMPONENTS Python)
torch_add_extension(_C PYTHON_MODULE SOURCES csrc/module.cpp DESTINATION myproject)
