texscope_layer(core FOLDERS core)
texscope_layer(platform FOLDERS platform LINKS texscope_core ${CMAKE_DL_LIBS})
texscope_layer(io FOLDERS io LINKS texscope_platform
    PRIVATE_LINKS PkgConfig::stb PkgConfig::openexr PNG::PNG)
