# An L-shaped office at 3.5 GHz, in metres. The UE is round the corner from the BS.
#   risloc room examples/office.yaml
room:
  carrier_ghz: 3.5
  outline: [[0, 0], [4.2, 0], [4.2, 1.8], [2, 1.8], [2, 3.8], [0, 3.8]]
  inner_walls: [[[2, 2.9], [1.4, 2.9]]] # a partition
  obstacles: [[[2.6, 0], [3.1, 0], [3.1, 0.35], [2.6, 0.35]]] # a cabinet
  panels: [[0, 1.3], [1, 0], [1, 3.8], [0, 3]] # a point by each one's centre
  bs: {position: [3.8, 1.25], orientation: 1.4}
  ue:
    placement: continuous
    region: [[0, 2.45], [2, 2.45], [2, 3.8], [0, 3.8]]
