# Runs the stand-in operator as KAOS's chart runs the real one. The test adds crds/.
apiVersion: v2
name: stand-in
version: 1.0.0
