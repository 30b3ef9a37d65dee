project(dependency CXX)
