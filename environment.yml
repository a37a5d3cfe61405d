# For users without root:  conda env create -f environment.yml && conda activate phdim && pip install .
name: phdim
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.10
  - pip
  - jinja2
  - matplotlib-base
  - numpy
  - pandas
  - c-compiler
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - cli11
  - eigen
  - fast_float
  - fmt
  - libarchive
  - libboost-headers
  - libcurl
  - libhwy
  - libtorch=*=cpu*  # for a GPU, cuda*
  - nlohmann_json
  - openssl
  - tomlplusplus
  - utfcpp
