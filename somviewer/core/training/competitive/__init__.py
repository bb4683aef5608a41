"""The relatives of the SOM that have no lattice: growing cell structures and MSCL."""
