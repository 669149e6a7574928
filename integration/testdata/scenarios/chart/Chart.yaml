apiVersion: v2
name: coding
version: 1.0.0
