# The library, its programs and the Python package. htslib comes from bioconda:
#   rattler-build build --recipe examples/conda -c conda-forge -c bioconda
package:
  name: libclonal
  version: 1.1.0

source:
  path: ../..

build:
  script:
    - make -j"$CPU_COUNT" install BUILD=conda-build PREFIX="$PREFIX" RPATH=
    - $PYTHON -m pip install --no-deps --no-build-isolation .

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - make
    - pkg-config
  host:
    - htslib
    - openblas
    - zlib
    - python
    - pip
    - setuptools
    - wheel
  run:
    - python
    - numpy >=1.23
    - pandas >=1.5
    - tqdm >=4.60
    - matplotlib-base >=3.6
  run_exports:
    - ${{ pin_subpackage('libclonal', upper_bound='x') }}

tests:
  - script:
      - clonal-simulate -o simulated --snp-count 2000 --mutation-count 200
      - clonal-fit simulated/sites.tsv -o fit
      - python -c "import clonal; print(clonal.fit('simulated/sites.tsv'))"

about:
  summary: Infers how tumours evolved from sequencing read counts
