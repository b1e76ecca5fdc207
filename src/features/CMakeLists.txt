kinema_registry(primitives Primitive features/primitives.h
  gradient gradient_3d haar motion motion_gradient motion_gradient_x motion_gradient_y)
kinema_registry(projections Projection features/projections.h
  cells gaussian_cells polynomials sine wavelets)

kinema_module(features GENERATED ${primitives} ${projections}
  USES core simd motion)
