"""The rig to rehearse on: a simulated chip, debugger and monitor. Its figures are modelled."""
