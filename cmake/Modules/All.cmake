# Defines every command of the package. Nothing runs on inclusion.
include_guard(GLOBAL)

foreach(
  _torchext_module
  IN
  ITEMS
    Report
    Settings
    Facts
    # find_package
    Interpreter
    LocateTorch
    ProbeTorch
    Pybind11
    FindTarget
    ChooseToolkit
    EnableCuda
    ArchitectureSpelling
    ArchitectureChoice
    OpenMP
    ImportedTargets
    Tool
    Results
    # torch_add_*
    AddExtension
    AddLibrary
    AddCudaSources
    Arguments
    SetUpTarget
    StableAbi
    Expressions
    LinkGraph
    Sources
    Registrations
    UserFlags
    FinishTargets
    FinishCuda
    Launcher
    Fingerprint
    Audit
    Loader
    LaunchGuard
    SmokeTests
    Install
)
  include("${CMAKE_CURRENT_LIST_DIR}/${_torchext_module}.cmake")
endforeach()
