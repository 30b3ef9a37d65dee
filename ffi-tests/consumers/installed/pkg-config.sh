cc scheduler.c $(pkg-config --cflags --libs fairlot) -o c_shared
cc scheduler.c $(pkg-config --cflags --libs fairlot-static) -o c_static

c++ -std=c++17 scheduler.cpp $(pkg-config --cflags --libs fairlot) -o cpp_shared
c++ -std=c++17 scheduler.cpp $(pkg-config --cflags --libs fairlot-static) -o cpp_static
